"""Baseline fan-out for the load benchmark: each socket is a member of a Channels group."""

from typing import override

from channels.generic.websocket import AsyncWebsocketConsumer
from channels.routing import ProtocolTypeRouter


class GroupMemberConsumer(AsyncWebsocketConsumer):
    @override
    async def connect(self):
        await self.channel_layer.group_add("crowd", self.channel_name)
        await self.accept()
        await self.send("welcome")

    @override
    async def receive(self, text_data):
        await self.channel_layer.group_discard("crowd", self.channel_name)
        await self.channel_layer.group_send("crowd", {"type": "frame", "text": text_data})

    async def frame(self, message):
        await self.send(message["text"])


application = ProtocolTypeRouter({"websocket": GroupMemberConsumer.as_asgi()})
