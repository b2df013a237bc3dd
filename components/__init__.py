"""What the pages are built from: the sidebar, the chart frame, the forms, and the state of a visit."""
