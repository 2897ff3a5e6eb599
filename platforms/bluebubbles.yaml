quoting: lookalike  # the adapter strips markup
max_length: 3900  # the adapter splits at 4,000
attachments: true
