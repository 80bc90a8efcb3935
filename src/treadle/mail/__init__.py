"""Mail, requests and notices: how agents hear each other."""
