"""The server side of the app, on any host: sessions, URL state, request handlers, scheduling and serialization."""
