"""One module of charts per command. Matplotlib loads when the first chart is drawn."""
