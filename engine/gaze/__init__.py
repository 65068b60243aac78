"""From saliency maps to gaze points, their scores against true gaze, and pictures of both."""
