"""What the entry points are built from: filters, the chart frame and the charts; and the bodies of the commands."""
