"""Minimal browser clients, cheap enough to run thousands on the same machine as the server."""

import asyncio
import re
import secrets
import time
from datetime import datetime
from typing import override
from urllib.parse import urlencode

TEXT, PING, PONG = 0x81, 0x89, 0x8A


class ReceiveOnlySocket(asyncio.Protocol):
    """A receive-only WebSocket that calls `frame_callback` with each text frame."""

    def __init__(self, frame_callback):
        self.frame_callback, self.receive_buffer, self.upgraded = frame_callback, b"", False

    @classmethod
    async def open(cls, port, path, frame_callback, cookie="", address="127.0.0.1"):
        socket, loop = cls(frame_callback), asyncio.get_running_loop()
        socket.transport, _ = await loop.create_connection(lambda: socket, "127.0.0.1", port, local_addr=(address, 0))
        socket.transport.write(
            f"GET {path} HTTP/1.1\r\nHost: 127.0.0.1:{port}\r\nCookie: {cookie}\r\nUpgrade: websocket\r\n"
            f"Connection: Upgrade\r\nSec-WebSocket-Version: 13\r\nSec-WebSocket-Key: {'A' * 22}==\r\n\r\n".encode()
        )
        return socket

    @override
    def data_received(self, data):
        data = self.receive_buffer + data
        if not self.upgraded and b"\r\n\r\n" in data:
            self.upgraded, data = True, data.partition(b"\r\n\r\n")[2]
        while self.upgraded and len(data) >= 2:
            start = {126: 4, 127: 10}.get(data[1], 2)
            end = start + (int.from_bytes(data[2:start]) if start > 2 else data[1])
            if len(data) < end:
                break
            opcode, frame, data = data[0], data[start:end], data[end:]
            if opcode == TEXT:
                self.frame_callback(frame)
            elif opcode == PING:
                self.transport.write(bytes([PONG, 0x80 | len(frame), 0, 0, 0, 0]) + frame)
        self.receive_buffer = data


class SpectatorPool:
    """Sockets on one path, distributed over several ports."""

    def __init__(self):
        self.sockets, self.frames, self.frame, self.all_received = [], 0, b"", asyncio.Event()

    async def add_sockets(self, ports, path, size):
        while len(self.sockets) < size:
            for index in range(min(250, size - len(self.sockets))):
                self.sockets.append(await ReceiveOnlySocket.open(ports[index % len(ports)], path, self.count_frame))
            await self.wait_for_all_frames(self.frames)

    def count_frame(self, frame):
        self.frames, self.frame = self.frames + 1, frame
        if self.frames == len(self.sockets):
            self.all_received.set()

    async def wait_for_all_frames(self, received_count=0):
        """Wait until each socket has received a frame. `received_count` sockets already have one."""
        self.frames = received_count
        self.all_received.clear()
        if received_count < len(self.sockets):
            await asyncio.wait_for(self.all_received.wait(), 60)

    def close(self):
        for socket in self.sockets:
            socket.transport.close()


class SocketPlayer:
    """A Strips player that submits forms over HTTP and receives turns on the page's socket."""

    def __init__(self, port, address="127.0.0.1"):
        self.port, self.address, self.token = port, address, secrets.token_hex(16)
        self.cookie = f"eleusis_browser={self.token}; csrftoken={self.token}"
        self.turn, self.done, self.frame_received = 0, False, asyncio.Event()
        self.deadline, self.deadline_delays = None, []

    async def join_table_page(self, code):
        self.code = code
        await self.send_table_action("POST", "join")
        return await self.open_page_socket()

    async def play_now(self):
        """Press Play now. Return whether the site gave a table."""
        head = await self.send("POST", "/play/", {})
        if head.startswith(b"HTTP/1.1 429"):
            self.writer.close()
            return False
        self.code = re.search(rb"/t/(\w+)/", head)[1].decode()
        return bool(await self.open_page_socket())

    async def open_page_socket(self):
        self.socket = await ReceiveOnlySocket.open(
            self.port, f"/ws/pages/t/{self.code}/", self.parse_page_frame, self.cookie, self.address
        )
        await self.wait_past_turn(0)
        return self

    def parse_page_frame(self, frame):
        if turn := re.search(rb'id="turn" name="turn" value="(\d+)"', frame):
            self.turn = int(turn[1])
        self.done |= b'id="end"' in frame
        if until := re.search(rb'role="timer"[^>]*data-until="([^"]+)"', frame):
            previous_deadline, self.deadline = self.deadline, datetime.fromisoformat(until[1].decode()).timestamp()
            if previous_deadline and previous_deadline != self.deadline and time.time() > previous_deadline:
                self.deadline_delays.append(time.time() - previous_deadline)
        self.frame_received.set()

    async def wait_past_turn(self, turn):
        while self.turn <= turn and not self.done:
            self.frame_received.clear()
            await asyncio.wait_for(self.frame_received.wait(), 60)

    async def choose_move(self):
        """Make the turn's last move, and return the seconds until the page has the next turn."""
        turn, start = self.turn, time.perf_counter()
        form = {"turn": turn, "publish": "true", **{f"answer-{number}": "PASS" for number in range(1, 7)}}
        strip = "".join("RBGY"[turn >> shift & 3] for shift in (0, 2, 4, 6))
        await self.send_table_action("POST", "move", experiment=strip, **form)
        await self.wait_past_turn(turn)
        return time.perf_counter() - start

    async def send_table_action(self, method, action, **form):
        head = await self.send(method, f"/t/{self.code}/{action}/", form)
        assert head.startswith((b"HTTP/1.1 200", b"HTTP/1.1 204")), head

    async def send(self, method, path, form):
        body = urlencode(form)
        if not hasattr(self, "reader") or self.reader.at_eof():
            self.reader, self.writer = await asyncio.open_connection(
                "127.0.0.1", self.port, local_addr=(self.address, 0)
            )
        self.writer.write(
            f"{method} {path} HTTP/1.1\r\nHost: 127.0.0.1:{self.port}\r\nCookie: {self.cookie}\r\n"
            f"X-CSRFToken: {self.token}\r\nHX-Request: true\r\nContent-Type: application/x-www-form-urlencoded\r\n"
            f"Content-Length: {len(body)}\r\n\r\n{body}".encode()
        )
        head = await asyncio.wait_for(self.reader.readuntil(b"\r\n\r\n"), 60)
        if length := re.search(rb"Content-Length: (\d+)", head):
            await self.reader.readexactly(int(length[1]))
        return head

    def close(self):
        self.socket.transport.close()
        self.writer.close()
