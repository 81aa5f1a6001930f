"""The `roleplay` kind: a conversation with a scripted persona."""
