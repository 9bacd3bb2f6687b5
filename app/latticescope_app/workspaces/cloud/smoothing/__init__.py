"""The Cloud workspace's other task: the bilateral filter on a scan's colours, fields or positions."""
