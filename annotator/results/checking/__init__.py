"""Label a little, and check the rest: the Check page, the estimate of accuracy, and the final layer."""
