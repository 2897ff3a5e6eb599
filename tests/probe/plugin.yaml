name: probe
version: 0.0.0
description: Injects faults into the plugin under test, as the file probe.json in the home says.
