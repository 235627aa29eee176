"""Speed and accuracy of the engines, beside their peers."""
