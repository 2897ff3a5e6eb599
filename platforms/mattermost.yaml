quoting: lookalike  # @all pings even where the rest is escaped
max_length: 3900  # the adapter splits at 4,000
attachments: true
reply: always  # in thread mode, only this keeps a message with the reply that it follows
mention: in_groups
quotes_open_threads: true
edits: true
