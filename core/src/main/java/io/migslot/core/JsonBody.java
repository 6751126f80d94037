package io.migslot.core;

import java.io.IOException;
import java.io.InputStream;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.node.ObjectNode;

/** Reads the JSON object in an HTTP request, up to a size limit. */
public final class JsonBody {
  /** An update carries a pod twice, and the API server accepts objects of up to 3 MiB. */
  private static final int LIMIT_MIB = 8;

  private static final int LIMIT = LIMIT_MIB << 20;

  private JsonBody() {}

  /** The body is not what the endpoint takes. The message says why. */
  public static final class MalformedException extends RuntimeException {
    public MalformedException(String message) {
      super(message);
    }
  }

  public static JsonNode read(InputStream body) throws IOException {
    var bytes = body.readNBytes(LIMIT + 1);
    if (bytes.length > LIMIT) {
      throw new MalformedException("the body is larger than " + LIMIT_MIB + " MiB");
    }
    try {
      var tree = JsonMapper.shared().readTree(bytes);
      if (!tree.isObject()) throw new MalformedException("the body is not a JSON object");
      return tree;
    } catch (JacksonException e) {
      throw new MalformedException(
          "the body is not valid JSON: " + Text.line(e.getOriginalMessage(), 200));
    }
  }

  /** The non-empty string at a JSON pointer. */
  public static String string(JsonNode body, String pointer) {
    var value = body.at(pointer).stringValue("");
    if (value == null || value.isEmpty()) {
      throw new MalformedException(pointer + " must be a non-empty string");
    }
    return value;
  }

  public static ObjectNode object(JsonNode body, String pointer) {
    if (body.at(pointer) instanceof ObjectNode object) return object;
    throw new MalformedException(pointer + " must be an object");
  }
}
