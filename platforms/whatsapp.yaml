quoting: lookalike  # no escapes, and the adapter strips zero-width characters
max_length: 3900  # the adapter splits at 4,096
attachments: true
