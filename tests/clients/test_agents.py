"""Real coding agents, set up by `lodemap setup` alone and run against a mock model.

The requests that the mock gets show exactly what a model would be given. $LODEMAP_AGENTS is the folder with the
agents' programs. Each runs with a private home, a dummy key and no other variables of this process.
"""

import json
import os
import shutil
import subprocess
from dataclasses import replace
from pathlib import Path
from unittest import skipUnless

from mock_model import LAST_WORDS, Call, MockModel
from scratch import BINARY, PROJECT, Scratch

AGENTS = Path(os.environ["LODEMAP_AGENTS"]).resolve()
PROJECT_RULE = "Never push to the main branch"
FILE_RULE = "Prices are whole cents"
NEW_RULE = "Dates are always in UTC"
OLD_LINE, NEW_LINE = "def total(prices):", "def total(prices, tax):"
# More than any of the clients lets a conversation grow to.
FULL_CONTEXT = 990_000


def text_of(value):
    """All the strings in a request."""
    if isinstance(value, dict):
        value = list(value.values())
    return "\n".join(map(text_of, value)) if isinstance(value, list) else str(value)


class Agent:
    """A project and a real agent to run in it. A subclass gives `configure`, `command` and `edit`."""

    name = None

    def setUp(self):
        super().setUp()
        self.model = self.enterContext(MockModel())
        self.environment["PATH"] = os.pathsep.join([str(BINARY.parent), str(AGENTS), os.environ["PATH"]])
        self.environment |= {"HTTP_PROXY": self.model.url, "HTTPS_PROXY": self.model.url, "NO_PROXY": "127.0.0.1"}
        # A build without optimization on a busy machine may need more than the usual second.
        self.environment["LODEMAP_HOOK_TIMEOUT_MS"] = "4500"
        self.write("pyproject.toml", '[project]\nname = "shop"\ndependencies = ["pytest"]\n')
        self.write("cart.py", f"{OLD_LINE}\n    return sum(prices)\n")
        self.write("till.py", "from cart import total\n\n\ndef ring_up(prices):\n    return total(prices)\n")
        self.write("cookie.py", "def parse_cookie(header):\n    return header.split(SEPARATOR)\n")
        self.lodemap("memory", "add", PROJECT_RULE)
        self.lodemap("memory", "add", FILE_RULE, "--file", "cart.py")
        if self.name:
            self.lodemap("setup", self.name)
        self.run_program("git", "add", "-A")
        self.run_program("git", "-c", "user.name=test", "-c", "user.email=test@example.com", "commit", "-qm", "Start")
        self.configure()

    def write_in_home(self, path, text):
        self.write(self.home / path, text)

    def tool(self, name, **arguments):
        return Call(f"lodemap_{name}", arguments)

    def converse(self, prompt, *script, flags=()):
        """Runs one session, and returns the text of each request that the model got."""
        self.model.script, self.model.requests = list(script), []
        done = subprocess.run(
            [*self.command(prompt), *flags],
            cwd=self.root,
            env=self.environment,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            timeout=180,
        )
        self.assertIn(LAST_WORDS, done.stdout, done.stderr)
        self.assertEqual(self.model.script, [])
        return [text_of(request) for request in self.model.requests]

    def assert_edit_is_in_transcript(self, prompt="hello"):
        [session] = self.lodemap("why", "cart.py")["sessions"]
        self.assertEqual(session["prompt"], prompt)
        self.assertIn("edited: cart.py", self.run_program(BINARY, "snap").stdout)

    def assert_serves_as_the_model(self, command):
        self.say("earlier", "Why does the zeppelin leak?", "Its valve is loose.")
        self.lodemap("config", "set", "provider", "command")
        self.lodemap("config", "set", "command", command)
        self.assertIn(LAST_WORDS, self.lodemap("ask", "zeppelin")["answer"])
        self.assertIn("Its valve is loose.", text_of(self.model.requests))


class AgentTests(Agent):
    """What must hold in every agent that lodemap sets up. A subclass also gives `name` and `read`."""

    def test_knowledge_reaches_the_model_and_the_next_session(self):
        self.assertTrue(self.lodemap("doctor", self.name)["ok"])
        locate, remember = self.tool("locate", query="parse_cookie"), self.tool("remember", claim=NEW_RULE)
        first, after_read, after_edit, *_, last = self.converse("hello", self.read(), self.edit(), locate, remember)
        self.assertIn(PROJECT_RULE, first)
        self.assertIn("To find code, use `lodemap locate", first)
        self.assertNotIn(FILE_RULE, first)
        self.assertIn(FILE_RULE, after_read)
        self.assertIn(NEW_LINE, (self.root / "cart.py").read_text())
        self.assertIn("cart.py:total has a new signature, and is used at till.py:5", after_edit)
        self.assertEqual((last.count(PROJECT_RULE), last.count(FILE_RULE)), (1, 1))
        self.assertIn("return header.split(SEPARATOR)", last)
        self.assertNotIn('"hits"', last)

        next_session = self.converse("parse_cookie in cookie.py fails on an empty header")[0]
        self.assertIn(NEW_RULE, next_session)
        self.assertIn("cookie.py:parse_cookie", next_session)
        self.assert_edit_is_in_transcript()


class TranscriptTests(AgentTests):
    """For the agents that can be made to compact a conversation."""

    def read_around_compaction(self, prompt):
        return self.converse(prompt, self.read(), replace(self.read(), tokens=FULL_CONTEXT), self.read())

    def test_a_compacted_session_is_told_again_and_the_next_learns_where_it_stopped(self):
        last = self.read_around_compaction("look at the zeppelin")[-1]
        self.assertIn("Some files were read.", last)
        kinds = [message["kind"] for message in self.lodemap("status")["hooks"]["messages"]]
        self.assertEqual(kinds, ["start", "read", "start", "read"])
        self.assertIn(PROJECT_RULE, last)
        self.assertIn(FILE_RULE, last)
        self.assertIn(f'User: "look at the zeppelin" Agent: "{LAST_WORDS}"', self.converse("hello")[0])

    def assert_works_without_setup(self, *install_commands):
        self.lodemap("setup", "--remove")
        for command in install_commands:
            done = self.run_program(*command)
            self.assertEqual(done.returncode, 0, done.stdout + done.stderr)
        last = self.converse("hello", self.read())[-1]
        for part in [PROJECT_RULE, FILE_RULE, "Find the code for a task", "Find which files to read"]:
            self.assertIn(part, last)


class Codex(TranscriptTests, Scratch):
    name = "codex"

    def configure(self):
        # The private home lies in /tmp, so the sandbox is given another temporary folder to write to.
        (self.home / "tmp").mkdir()
        self.environment |= {"MOCK_KEY": "dummy", "TMPDIR": str(self.home / "tmp")}
        settings = f"""
            model = "gpt-6-sol"
            model_provider = "mock"
            model_auto_compact_token_limit = 100000
            check_for_update_on_startup = false
            sandbox_workspace_write.exclude_slash_tmp = true
            analytics.enabled = false
            model_providers.mock = {{ name = "mock", base_url = "{self.model.url}/v1", env_key = "MOCK_KEY" }}
            projects."{self.root}".trust_level = "trusted"
        """
        self.write_in_home(".codex/config.toml", settings)
        self.assertIn("have not been approved", self.run_program(BINARY, "doctor").stdout)
        # This is what approving the hooks in Codex's `/hooks` screen writes.
        for hook in self.list_hooks():
            settings += f'hooks.state."{hook["key"]}".trusted_hash = "{hook["currentHash"]}"\n'
        self.write_in_home(".codex/config.toml", settings)

    def list_hooks(self):
        messages = [
            {"id": 1, "method": "initialize", "params": {"clientInfo": {"name": "test", "version": "1"}}},
            {"method": "initialized"},
            {"id": 2, "method": "hooks/list", "params": {"cwds": [str(self.root)]}},
        ]
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL, "text": True}
        with subprocess.Popen(["codex", "app-server"], cwd=self.root, env=self.environment, **pipes) as server:
            print(*map(json.dumps, messages), sep="\n", file=server.stdin, flush=True)
            reply = next(reply for reply in map(json.loads, server.stdout) if reply.get("id") == 2)
        return reply["result"]["data"][0]["hooks"]

    def command(self, prompt):
        return ["codex", "exec", "--sandbox", "workspace-write", prompt]

    def script(self, tool, argument):
        """With a current model, Codex has its tools called from JavaScript."""
        return Call("exec", f"text(await tools.{tool}({json.dumps(argument)}))")

    def tool(self, name, **arguments):
        return self.script(f"mcp__lodemap__lodemap_{name}", arguments)

    def shell(self, line):
        return self.script("exec_command", {"cmd": line, "login": False})

    def read(self):
        return self.shell("sed -n '1,20p' cart.py")

    def edit(self):
        patch = f"*** Begin Patch\n*** Update File: cart.py\n@@\n-{OLD_LINE}\n+{NEW_LINE}\n*** End Patch\n"
        return self.script("apply_patch", patch)

    def test_a_correction_is_stored_and_reaches_the_next_session(self):
        correction, claim = "its uv not pip", "Install packages with uv"
        first = self.converse(correction, self.tool("remember", claim=claim, text=correction, place="personal"))[0]
        self.assertIn("If this message states something lasting", first)
        self.assertEqual(self.lodemap("evolve", "--candidates"), [])
        self.assertIn(claim, self.converse("hello")[0])

    def test_it_can_be_the_model(self):
        self.assert_serves_as_the_model("codex exec --ephemeral")

    def test_the_server_gets_the_variables_that_it_needs(self):
        self.environment["LODEMAP_HOME"] = str(self.home / "elsewhere")
        self.converse("hello", self.tool("remember", claim=NEW_RULE, place="global"))
        self.assertIn(NEW_RULE, (next(self.home.glob("elsewhere/vault/global/*.md"))).read_text())

    def test_searching_works_in_the_sandbox(self):
        self.say("earlier", "Why does the zeppelin leak?", "Its valve is loose.")
        last = self.converse("hello", self.shell("lodemap search valve; lodemap locate parse_cookie"))[-1]
        self.assertRegex(last, r"valve is loose.*1\. cookie\.py")
        self.assertFalse((self.home / ".lodemap/sessions/archive").exists(), "the home folder was not read-only")


class Gemini(TranscriptTests, Scratch):
    name = "gemini"

    def configure(self):
        self.environment |= {"GEMINI_API_KEY": "dummy", "GOOGLE_GEMINI_BASE_URL": self.model.url}
        self.environment["GEMINI_CLI_NO_RELAUNCH"] = "true"
        settings = {
            "security": {"auth": {"selectedType": "gemini-api-key"}},
            "privacy": {"usageStatisticsEnabled": False},
            "general": {"enableAutoUpdate": False},
        }
        self.write_in_home(".gemini/settings.json", json.dumps(settings))
        self.assertIn("does not trust", self.run_program(BINARY, "doctor").stdout)
        self.write_in_home(".gemini/trustedFolders.json", json.dumps({str(self.root): "TRUST_FOLDER"}))

    def command(self, prompt):
        allowed = "replace,mcp_lodemap_lodemap_locate,mcp_lodemap_lodemap_remember"
        return ["gemini", "--model", "gemini-2.5-pro", "--allowed-tools", allowed, "--prompt", prompt]

    def read_around_compaction(self, prompt):
        """Gemini CLI compacts only between prompts, and only if that makes the conversation shorter."""
        self.converse("blah " * 5000, self.read())
        settings = json.loads((self.home / ".gemini/settings.json").read_text())
        self.write_in_home(".gemini/settings.json", json.dumps(settings | {"model": {"compressionThreshold": 0.001}}))
        return self.converse(prompt, self.read(), flags=["--resume", "latest"])

    def read(self):
        return Call("read_file", {"file_path": "cart.py"})

    def edit(self):
        change = {"old_string": OLD_LINE, "new_string": NEW_LINE}
        return Call("replace", {"file_path": "cart.py", "instruction": "Add the tax", **change})

    def test_it_can_be_the_model(self):
        self.assert_serves_as_the_model("gemini --model gemini-2.5-pro")

    def test_the_extension_brings_the_hooks_the_server_and_the_skill(self):
        extension = shutil.copytree(PROJECT / "plugins/gemini", self.root / "extension")
        self.assert_works_without_setup(["gemini", "extensions", "install", extension, "--consent"])


class ClaudeCode(TranscriptTests, Scratch):
    name = "claude-code"

    def configure(self):
        self.environment |= {"ANTHROPIC_API_KEY": "dummy", "ANTHROPIC_BASE_URL": self.model.url}
        self.environment["CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC"] = "1"

    def command(self, prompt):
        return ["claude", "--print", prompt, "--allowedTools", "Edit,mcp__lodemap"]

    def tool(self, name, **arguments):
        return Call(f"mcp__lodemap__lodemap_{name}", arguments)

    def read(self):
        return Call("Read", {"file_path": str(self.root / "cart.py")})

    def edit(self):
        return Call("Edit", {"file_path": str(self.root / "cart.py"), "old_string": OLD_LINE, "new_string": NEW_LINE})

    def test_a_subagent_is_told_the_rules(self):
        task = {"description": "Look", "prompt": "Look at the zeppelin", "run_in_background": False}
        parent, subagent, *_ = self.converse("hello", Call("Agent", task))
        self.assertNotIn("Look at the zeppelin", parent)
        self.assertIn("SubagentStart hook", subagent)
        self.assertEqual(subagent.count(PROJECT_RULE), 1)

    def test_the_plugin_brings_the_hooks_the_server_and_the_skill(self):
        self.assert_works_without_setup(
            ["claude", "plugin", "validate", PROJECT / "plugins/claude-code", "--strict"],
            ["claude", "plugin", "marketplace", "add", PROJECT],
            ["claude", "plugin", "install", "lodemap@lodemap"],
        )


@skipUnless((AGENTS / "copilot").exists(), "Copilot CLI is not installed")
class Copilot(AgentTests, Scratch):
    name = "copilot"

    def configure(self):
        self.environment |= {
            "COPILOT_OFFLINE": "true",
            "COPILOT_PROVIDER_TYPE": "anthropic",
            "COPILOT_PROVIDER_BASE_URL": self.model.url,
            "COPILOT_PROVIDER_API_KEY": "dummy",
            "COPILOT_MODEL": "claude-sonnet-4",
        }
        self.write_in_home(".copilot/config.json", json.dumps({"trustedFolders": [str(self.root)]}))
        # Copilot CLI runs Claude Code's hooks too, and must still be told each thing once.
        self.lodemap("setup", "claude-code")

    def command(self, prompt):
        return ["copilot", "--allow-tool", "write", "--allow-tool", "lodemap", "--prompt", prompt]

    def read(self):
        return Call("view", {"path": str(self.root / "cart.py")})

    def edit(self):
        return Call("edit", {"path": str(self.root / "cart.py"), "old_str": OLD_LINE, "new_str": NEW_LINE})


@skipUnless((AGENTS / "opencode").exists(), "opencode is not installed")
class Opencode(AgentTests, Scratch):
    name = "opencode"

    def configure(self):
        self.environment |= {"OPENCODE_DISABLE_MODELS_FETCH": "1", "OPENCODE_DISABLE_AUTOUPDATE": "1"}
        self.environment["npm_config_offline"] = "true"
        provider = {"options": {"baseURL": f"{self.model.url}/v1", "apiKey": "dummy"}, "models": {"mock": {}}}
        settings = {"model": "anthropic/mock", "provider": {"anthropic": provider}}
        self.write_in_home(".config/opencode/opencode.json", json.dumps(settings))

    def command(self, prompt):
        return ["opencode", "run", prompt]

    def read(self):
        return Call("read", {"filePath": str(self.root / "cart.py")})

    def edit(self):
        return Call("edit", {"filePath": str(self.root / "cart.py"), "oldString": OLD_LINE, "newString": NEW_LINE})


@skipUnless((AGENTS / "pi").exists(), "pi is not installed")
class Pi(Agent, Scratch):
    def configure(self):
        self.environment["PI_OFFLINE"] = "1"
        mock = {"baseUrl": self.model.url, "api": "anthropic-messages", "apiKey": "dummy", "models": [{"id": "mock"}]}
        self.write_in_home(".pi/agent/models.json", json.dumps({"providers": {"mock": mock}}))

    def command(self, prompt):
        return ["pi", "--provider", "mock", "--model", "mock", "-p", prompt]

    def test_its_transcript_is_read(self):
        self.converse("hello", Call("edit", {"path": "cart.py", "edits": [{"oldText": OLD_LINE, "newText": NEW_LINE}]}))
        self.assert_edit_is_in_transcript()


@skipUnless((AGENTS / "cline").exists(), "Cline is not installed")
class Cline(Agent, Scratch):
    def configure(self):
        self.environment |= {"CLINE_NO_AUTO_UPDATE": "1", "CLINE_SESSION_BACKEND_MODE": "local"}
        settings = {"provider": "anthropic", "apiKey": "dummy", "model": "claude-sonnet-4-5"}
        settings["baseUrl"] = f"{self.model.url}/v1"
        provider = {"settings": settings, "updatedAt": "2026-01-01T00:00:00.000Z", "tokenSource": "manual"}
        providers = {"version": 1, "lastUsedProvider": "anthropic", "providers": {"anthropic": provider}}
        self.write_in_home(".cline/data/settings/providers.json", json.dumps(providers))

    def command(self, prompt):
        return ["cline", "-P", "anthropic", "-t", "120", prompt]

    def test_its_transcript_is_read(self):
        edit = Call("editor", {"path": str(self.root / "cart.py"), "old_text": OLD_LINE, "new_text": NEW_LINE})
        self.converse("hello there", edit)
        self.assert_edit_is_in_transcript("hello there")
