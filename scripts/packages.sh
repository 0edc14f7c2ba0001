# Sourced by the other scripts: installs the Debian or Ubuntu packages that are missing.

# Succeeds if all the named packages are there afterwards.
install_missing() {
  local package missing=() as_root=()
  for package in "$@"; do
    dpkg-query -W -f '${Status}' "$package" 2>/dev/null | grep -q 'ok installed' || missing+=("$package")
  done
  ((${#missing[@]})) || return 0
  echo "Installing the missing system packages: ${missing[*]}" >&2
  command -v apt-get >/dev/null || { echo "There is no apt-get here." >&2; return 1; }
  if ((EUID != 0)); then
    command -v sudo >/dev/null || { echo "That needs root, and there is no sudo here." >&2; return 1; }
    as_root=(sudo)
  fi
  "${as_root[@]}" apt-get update -qq >&2 || return 1
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
    apt-get install -qq -y --no-install-recommends "${missing[@]}" >&2 || return 1
  # Debian starts a server that it installs. Nobody asked for that port: the tests run their own.
  [[ -d /run/systemd/system ]] || return 0
  for package in "${missing[@]}"; do
    case $package in
      openssh-server) "${as_root[@]}" systemctl disable --now ssh.service ssh.socket >&2 ;;
      icecast2 | prometheus) "${as_root[@]}" systemctl disable --now "$package.service" >&2 ;;
    esac
  done
  return 0
}
