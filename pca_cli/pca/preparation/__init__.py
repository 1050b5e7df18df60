"""What is done to each row before it is centred, as a sequence of steps.

Each step owns its learning, its application, its inverse and its saved form.
"""
