pmukit-catalog(1)

# NAME

pmukit-catalog - inspect, update, build, check and compare event definitions

# SYNOPSIS

*pmukit catalog info* [_OPTION_]... [_CATALOG_]

*pmukit catalog update* [_OPTION_]... [_FOLDER_|_ARCHIVE_|_GIT\_URL_]

*pmukit catalog build* _SOURCE_... *-o* _FILE_

*pmukit catalog check* [_OPTION_]... _PATH_...

*pmukit catalog diff* [_OPTION_]... _OLD_ _NEW_

*pmukit catalog convert* [_OPTION_]... _SOURCE_ _OUT_

# DESCRIPTION

Vendors' events and metrics are compiled into one file, the catalog. pmukit's
own definitions are built in and lie over it, and yours lie over both.

A _SOURCE_ or _PATH_ is a Linux checkout, its _pmu-events/arch_, one
architecture's or model's folder in that, a checkout of Intel's perfmon or of
Arm's telemetry files, a folder or file of your own, or a compiled catalog.

*--format json* makes *info*, *check* and *diff* print one object a line.

# INFO

Shows each source with its version and licence, the model that matches this
CPU, and the catalogs that *update* has kept. It verifies the whole catalog.

*--machine* _FILE_
	Match a described machine in place of this one.

*--catalog* _FILE_, *--definitions* _DIR_
	Use this catalog; also use this folder of definitions.

# UPDATE

Builds a catalog, checks it, shows what changed, and puts it in use in one step.
The source is a folder, a tar or zip archive, a git URL or, by default, the
newest _linux-source_ package that apt offers. A failed or interrupted update
leaves the old catalog in use. No other command fetches anything.

*-r*, *--revision* _REV_
	Take this branch, tag or commit of a git repository.

*--add*
	Lay the source over the catalog in use. What came from the same place before
	is replaced.

*-n*, *--dry-run*
	Show what would change.

*-f*, *--force*
	Go on although some entries cannot be read.

*--rollback*[=_NUMBER_]
	Go back to the catalog that this one replaced, or to one that *info* lists.
	0 is the one that came with pmukit. The last five are kept.

*--into* _DIR_
	Keep the catalogs here, such as in _/usr/local/share/pmukit_ for every user
	of a pmukit that is installed under _/usr/local_.

# BUILD

Compiles the sources, each over the one before. An entry with an error is
reported and left out.

*-o*, *--output* _FILE_
	Write the catalog here.

*--strict*
	Write nothing if any entry has to be left out.

# CHECK

Reports faults with their file, line, name, cause and a suggestion: bad JSON,
keys and map rows; fields that are too wide; events with one encoding; formulas
that do not parse, use unknown names, go round in a circle, are constant, repeat
another or contradict their unit; metrics that cannot be scheduled; and broken
top-down trees. It needs no hardware.

*--strict*
	Fail on a warning too.

*--pedantic*
	Also report what is usually meant, such as aliases.

*--corrected*
	Check the definitions as pmukit uses them, with its corrections.

*--catalog* _FILE_
	Where a folder with no _mapfile.csv_ finds the names that it lacks.

# DIFF

Lists added, removed and renamed names, changed encodings, and formulas whose
values change. Changes of wording are only counted.

*--model* _GLOB_
	Compare only these models.

*-s*, *--summary*
	Print only the summary, which suits a commit message.

*--wording*
	Also list what changed only in its words.

*--exit-code*
	Exit with 1 if more than words changed.

# CONVERT

Writes Intel's or Arm's own files as a tree laid out like the kernel's, in
ASCII, sorted, and with the same bytes every time. _SOURCE_ is a checkout of
Intel's perfmon repository or a model's folder in it, or a checkout, a folder or
a file of Arm's telemetry data. _OUT_ must be new or empty, or have been written
by this command; then the models converted now are replaced, and the others
stay. Its _source.json_ has the versions.

*-m*, *--model* _NAME_,...
	Convert only these models, such as *broadwellx*, *BDX* or *neoverse-v2*.

*-k*, *--keep-going*
	Write the tree even if an entry or a file has to be left out.

# FILES

The catalog in use is the first of these: *--catalog*; *PMUKIT_CATALOG*;
_pmukit.catalog_ in _$XDG\_DATA\_HOME/pmukit_ (_~/.local/share/pmukit_), beside
the program, or in _share/pmukit_ of its installation. Your own definitions are
read from _$XDG\_CONFIG\_HOME/pmukit_ (_~/.config/pmukit_). A pmukit with raised
privileges ignores the environment.

# EXIT STATUS

0 on success, 1 on a failure or when *check* finds an error, and 129 for a bad
option.

# EXAMPLES

```
pmukit catalog update linux-7.3.tar.xz
pmukit catalog update --add ~/src/perfmon
pmukit catalog check ~/.config/pmukit
pmukit catalog diff --model broadwellx linux-6.1 linux-6.12
```

# SEE ALSO

*pmukit*(1), *pmukit-list*(1), *pmukit-explain*(1)
