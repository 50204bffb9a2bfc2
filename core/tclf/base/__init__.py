"""What every layer uses: errors, files, labels, components and the plugin registry."""
