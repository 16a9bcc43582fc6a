# Run by CPack on the staged files: Debian's zsh looks for packages' completions in a folder of its own.
set(zsh ${CPACK_TEMPORARY_DIRECTORY}/usr/share/zsh)
file(RENAME ${zsh}/site-functions ${zsh}/vendor-completions)
