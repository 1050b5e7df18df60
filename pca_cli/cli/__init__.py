"""The command line: a thin module for each command, which imports the heavy ones only in its body."""
