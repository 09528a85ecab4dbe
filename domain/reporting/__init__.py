"""What a report says about an archive, in any format."""
