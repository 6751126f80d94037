package io.migslot.placement.fabric.redfish;

import static io.migslot.placement.fabric.redfish.Peer.FAILURES;

import io.migslot.placement.fabric.FabricException;
import io.migslot.placement.fabric.http.Outcome;
import io.migslot.placement.fabric.http.Outcome.Answered;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/**
 * One resource, read by JSON pointer. A field may be absent or null. One of the wrong type is an
 * error, so that a garbled block cannot pass for a free one.
 */
record Resource(Peer peer, Link self, Answered answer) {
  static Resource of(Peer peer, Link self, Outcome outcome) {
    if (!(outcome instanceof Answered answer) || answer.status() != 200) {
      throw peer.failed("GET", self, outcome);
    }
    var resource = new Resource(peer, self, answer);
    if (!answer.body().isObject()) throw resource.malformed("is not a JSON object");
    return resource;
  }

  boolean has(String pointer) {
    return !at(pointer).isMissingNode() && !at(pointer).isNull();
  }

  JsonNode at(String pointer) {
    return answer.body().at(pointer);
  }

  Optional<String> text(String pointer) {
    if (!has(pointer)) return Optional.empty();
    if (!at(pointer).isString()) throw invalid(pointer);
    return Optional.of(at(pointer).stringValue()).filter(text -> !text.isBlank());
  }

  Optional<Boolean> flag(String pointer) {
    if (!has(pointer)) return Optional.empty();
    if (!at(pointer).isBoolean()) throw invalid(pointer);
    return Optional.of(at(pointer).booleanValue());
  }

  /** A link that is a bare string, as an action's target is. */
  Optional<Link> href(String pointer) {
    return text(pointer).map(href -> onOrigin(pointer, href));
  }

  Link link(String pointer) {
    return href(pointer + "/@odata.id").orElseThrow(() -> invalid(pointer));
  }

  List<Link> links(String pointer) {
    if (!has(pointer)) return List.of();
    if (!at(pointer).isArray()) throw invalid(pointer);
    return IntStream.range(0, at(pointer).size()).mapToObj(i -> link(pointer + "/" + i)).toList();
  }

  /** To be sent back exactly as it came, weak or not. */
  @Nullable String etag() {
    return answer.headers().firstValue("ETag").or(() -> text("/@odata.etag")).orElse(null);
  }

  /** A part that is in no system may well be powered down. */
  boolean healthy() {
    return text("/Status/Health").orElse("OK").equals("OK")
        && text("/Status/State").orElse("Enabled").matches("Enabled|Standby(Offline|Spare)");
  }

  FabricException invalid(String pointer) {
    return malformed("has no valid " + pointer.substring(1));
  }

  FabricException malformed(String what) {
    return FAILURES.unavailable(peer.quote(self.path()) + " " + what);
  }

  private Link onOrigin(String pointer, String href) {
    return peer.link(href)
        .orElseThrow(
            () ->
                malformed(
                    "has a link, %s, that is not on %s; it is not followed"
                        .formatted(pointer.substring(1), peer.origin())));
  }
}
