"""The real watcher over two bundled Doxygen builds."""
