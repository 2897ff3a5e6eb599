quoting: lookalike  # no escapes, and the adapter strips zero-width characters
max_length: 3900  # the adapter splits at 4,096
attachments: true
edits: true
edit_minutes: 14  # of 15; the bridge cannot tell when a later edit is ignored
