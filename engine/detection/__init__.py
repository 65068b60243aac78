"""Finding engagement in video. `model` trains and predicts, and `evaluation` compares the methods."""
