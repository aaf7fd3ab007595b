/* version.h: the release. The Makefile reads it too. */
#ifndef KFORGE_VERSION_H
#define KFORGE_VERSION_H

#define KFORGE_VERSION "0.1.0"

#endif
