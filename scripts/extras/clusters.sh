# shellcheck shell=bash
# Slurm, GNU parallel and sshd. The tests start their own daemons on loopback, so the packages'
# services are kept from starting, now and at boot.

need_cluster_tools() {
    local policy=/usr/sbin/policy-rc.d sudo=() packages=() services=() made='' status=0
    [ "$(id -u)" -eq 0 ] || sudo=(sudo)
    [ -x /usr/sbin/slurmctld ] || packages+=(slurm-wlm) services+=(slurmctld slurmd)
    [ -x /usr/sbin/munged ] || packages+=(munge) services+=(munge)
    [ -x /usr/sbin/sshd ] || packages+=(openssh-server) services+=(ssh.service ssh.socket)
    if [ ${#packages[@]} -gt 0 ]; then
        if [ ! -e "$policy" ]; then
            printf '#!/bin/sh\nexit 101\n' | "${sudo[@]}" install -m 755 /dev/stdin "$policy"
            made=1
        fi
        need_packages "${packages[@]}" || status=$?
        [ -z "$made" ] || "${sudo[@]}" rm "$policy"
        [ "$status" -eq 0 ] || return "$status"
        [ ! -d /run/systemd/system ] || "${sudo[@]}" systemctl disable --quiet "${services[@]}"
    fi
    # As root, sshd insists on this folder.
    [ -d /run/sshd ] || "${sudo[@]}" mkdir -p /run/sshd
    need_program ssh openssh-client
    need_program rsync rsync
    need_program parallel parallel
}

need_cluster_tools
