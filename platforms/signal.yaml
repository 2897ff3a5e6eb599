quoting: lookalike  # the adapter turns markup into styles, inside code spans too
max_length: 1900  # longer text becomes an attachment
attachments: true
