"""The HTTP server: UDPipe's protocol, a JSON API and a page. It needs the extra `loraparse[serve]`."""
