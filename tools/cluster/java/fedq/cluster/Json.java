package fedq.cluster;

import com.fasterxml.jackson.annotation.JsonAutoDetect;
import com.fasterxml.jackson.annotation.JsonAutoDetect.Visibility;
import com.fasterxml.jackson.databind.ObjectMapper;

/** A value that is its fields, in JSON and in comparisons. Java 8 has no records. */
@JsonAutoDetect(fieldVisibility = Visibility.ANY)
abstract class Json {
  static final ObjectMapper MAPPER = new ObjectMapper();

  @Override
  public final boolean equals(Object other) {
    return getClass().isInstance(other)
        && MAPPER.valueToTree(this).equals(MAPPER.valueToTree(other));
  }

  @Override
  public final int hashCode() {
    return MAPPER.valueToTree(this).hashCode();
  }
}
