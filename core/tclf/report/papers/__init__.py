"""Tables laid out as in a reproduced paper."""
