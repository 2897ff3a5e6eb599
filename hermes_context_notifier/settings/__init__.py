"""The operator's settings, and what differs between platforms."""
