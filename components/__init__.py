"""What pages are built from: filters, the chart frame and the charts."""
