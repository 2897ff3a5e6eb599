quoting: lookalike
line_break: "  \n"  # every message is Markdown, where a bare line break may be dropped
max_length: 5000  # of 20,000 bytes
attachments: false
mention: in_groups
