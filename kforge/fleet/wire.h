/* wire.h: the messages between kforge and a runner.
 *
 * Each is a line: a mark, and a JSON object with a "type". Other text, such as a login's banner, is
 * passed over. A request has an "id", which its replies repeat, and ends the one before it.
 *
 *     to the runner                      from it
 *                                        hello: protocol, judge, archs, width
 *     open: options                      done: device, reference
 *     screen: sources                    verdict: index, verdict; for each, and then done
 *     certify: sources                   done: verdicts, reference
 *     close
 *                                        failed: error; in place of any done
 *                                        note: level, text
 *                                        beat: every second, so that silence means loss
 */
#ifndef KFORGE_WIRE_H
#define KFORGE_WIRE_H

#include "base/buffer.h"
#include "base/error.h"
#include "base/json.h"
#include "base/text.h"

/* Raised with any change to the messages or to parcel.c. Both sides must have the same. */
enum { WIRE_PROTOCOL = 2 };

struct json *wire_message(const char *type);
bool wire_is(const struct json *message, const char *type);

/* Appends the message's line, and frees the message. */
void wire_write(struct buffer *out, struct json *message);

/* Reads once. False at the end of the input, on an error, or after 256 MiB with no whole line. */
bool wire_read(struct buffer *inbox, int fd);

/* Takes the next whole message out, or gives NULL. One that is garbled has no type. */
struct json *wire_next(struct buffer *inbox);

struct json *wire_from_strings(struct strings strings);
struct strings wire_to_strings(struct arena *arena, const struct json *json);

struct json *wire_from_error(const struct error *err);
void wire_to_error(const struct json *json, struct error *err);

#endif
