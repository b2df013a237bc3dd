"""The study's views, a module for each subject."""
