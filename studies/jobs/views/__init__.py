"""The study's views, a module for each page's worth."""
