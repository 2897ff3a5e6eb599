quoting: code
max_length: 3000  # of 4,096; the adapter's MarkdownV2 escapes take the rest
attachments: true
metadata: {notify: true}
silent_metadata: {notify: false}
edits: true
deletes: true
buttons: true
