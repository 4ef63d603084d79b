"""Speed and memory, measured beside other tools. Run `make bench ARGS=--help`."""
