"""All that is on screen, as plain data with no Qt: inputs, parameters, strokes, probe and camera."""
