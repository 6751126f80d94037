package io.migslot.placement.fabric.liqid;

import static io.migslot.placement.fabric.liqid.Director.FAILURES;

import io.migslot.placement.fabric.FabricException;
import java.util.regex.Pattern;
import tools.jackson.databind.JsonNode;

/** Strict reads of the Director's JSON. A failure names the field and never quotes its value. */
final class Fields {
  private static final Pattern HEX = Pattern.compile("(?:0[xX])?0*(\\p{XDigit}{1,16})");

  private Fields() {}

  /** The same id comes with different padding from different calls. */
  static long hex(JsonNode object, String field) {
    var matcher = HEX.matcher(text(object, field));
    if (!matcher.matches()) throw malformed(field);
    return Long.parseUnsignedLong(matcher.group(1), 16);
  }

  static String text(JsonNode object, String field) {
    if (!object.path(field).isString()) throw malformed(field);
    return object.path(field).stringValue();
  }

  static int integer(JsonNode object, String field) {
    if (!object.path(field).isInt()) throw malformed(field);
    return object.path(field).intValue();
  }

  static FabricException malformed(String field) {
    return FAILURES.unavailable(
        "the Director sent no valid " + field + "; it must speak REST API v2");
  }
}
