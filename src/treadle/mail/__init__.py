"""Mail, requests and notices: how agents communicate."""
