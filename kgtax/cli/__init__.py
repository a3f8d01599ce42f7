"""The command line: one small module for each command. The library is imported only once one runs."""
