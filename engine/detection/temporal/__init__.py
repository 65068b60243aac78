"""The default detector: small networks that learn all labels at once from motion and pictures.

inputs    three rows a second, of the layout of motion, the head's motion and the pictures
states    the beginning, middle and end of each label's events, and of the time between them
network   dilated convolutions from rows to states
kernel    a second opinion, from the training moments that a row resembles
blending  how much each opinion counts, judged on time that it did not train on
decoding  from states to marks, by how events followed each other and how long they lasted in training
detector  all of that, in order
"""
