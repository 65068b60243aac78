"""The methods that Su and Grauman compare with. They look at pictures, where the others look at motion."""
