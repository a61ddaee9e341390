"""The man page and the completions come from the command table."""

import os
import pty
import re
import select
import subprocess

import pytest
from harness import need


def commands_and_options(project):
    overview = project.killrate("--help").stdout.split("commands:")[1].split("examples:")[0]
    return {
        name: re.findall(
            r"^  (?:-\w, )?(--[\w-]+)", project.killrate(name, "--help").stdout, re.MULTILINE
        )
        for name in re.findall(r"^  (\w+)", overview, re.MULTILINE)
    }


def script_for(project, shell):
    path = project.root / ("_killrate" if shell == "zsh" else f"killrate.{shell}")
    path.write_text(project.killrate("completions", shell).stdout)
    return path


def output_of(*command):
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    assert not done.stderr
    return done.stdout


def bash_offers(script, line):
    ask = (
        'source "$0"; COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1)); _killrate; echo "${COMPREPLY[@]}"'
    )
    return output_of("bash", "-c", ask, script, *line.split(" ")).split()


def fish_offers(script, line):
    ask = "source $argv[1]; complete -C $argv[2]"
    offers = output_of("fish", "--no-config", "-c", ask, script, line)
    return [offer.split("\t")[0] for offer in offers.splitlines()]


def test_version(project):
    assert re.fullmatch(r"killrate \d+\.\d+\.\d+\n", project.killrate("--version").stdout)


@pytest.mark.parametrize(
    ("shell", "offers"),
    [("bash", bash_offers), pytest.param("fish", fish_offers, marks=pytest.mark.heavy)],
)
def test_the_shell_offers_every_command_and_option(project, shell, offers):
    need(shell)
    script, known = script_for(project, shell), commands_and_options(project)
    assert set(offers(script, "killrate ")) >= set(known) >= {"run", "report"}
    for command, options in known.items():
        assert sorted(offers(script, f"killrate {command} --")) == sorted(options)
    assert offers(script, "killrate -C folder rank --by u") == ["unique"]


@pytest.mark.heavy
def test_zsh_completes_a_command_an_option_and_a_choice(project):
    need("zsh")
    folder = script_for(project, "zsh").parent
    ours, theirs = pty.openpty()
    typed = (
        f"fpath=({folder} $fpath); autoload compinit; compinit -u -D\n"
        'killrate() { echo "got <$*>" }\n'
        "killrate ran\t--for\tmar\t\nexit\n"
    )
    with subprocess.Popen(
        ["zsh", "-f", "-i"], stdin=theirs, stdout=theirs, stderr=theirs, start_new_session=True
    ) as shell:
        os.write(ours, typed.encode())
        seen = b""
        while not re.search(rb"got <[^$]*>", seen) and select.select([ours], [], [], 60)[0]:
            seen += os.read(ours, 65536)
        shell.kill()
    os.close(ours)
    os.close(theirs)
    assert b"got <rank --format=markdown>" in seen


def test_an_unknown_shell_is_refused(project):
    assert "bash|zsh|fish" in project.killrate("completions", "csh", code=2).stderr


@pytest.mark.heavy
def test_the_man_page_renders_every_command_and_option(project):
    need("groff")
    page = project.root / "killrate.1"
    page.write_text(project.killrate("man").stdout)
    text = output_of("groff", "-man", "-ww", "-Tascii", "-P-cbu", page)
    for command, options in commands_and_options(project).items():
        assert f"killrate {command} [OPTIONS]" in text
        assert [option for option in options if option not in text] == []
