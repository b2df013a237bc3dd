"""The application layer: what Python programs, the command line and the pages ask of Evenhand."""
