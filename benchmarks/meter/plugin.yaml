name: meter
version: 0.0.0
description: Times the plugin's hooks, a baseline and the event loop inside a gateway.
