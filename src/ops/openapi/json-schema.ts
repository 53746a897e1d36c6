import type { StandardSchemaConverter } from '@nestjs/swagger';
import { z } from 'zod';

/** OpenAPI 3.1 speaks plain JSON Schema, while Swagger would ask zod for the dialect of 3.0. */
export const toJsonSchema: StandardSchemaConverter = (source, { schemaType: io }) => {
  const { $defs, ...schema } = z.toJSONSchema(source as z.ZodType, {
    io,
    override({ zodSchema, jsonSchema: json }) {
      // Answers may gain fields, which must not break a generated client.
      if (io === 'output' && json.additionalProperties === false) delete json.additionalProperties;
      // zod leaves out the default of a value that it converts, such as a number in a query.
      const { def } = zodSchema._zod;
      if (def.type === 'default') json.default ??= def.defaultValue;
      // A format says these more briefly.
      if (json.format === 'date-time') delete json.pattern;
      if (json.minimum === Number.MIN_SAFE_INTEGER) delete json.minimum;
      if (json.maximum === Number.MAX_SAFE_INTEGER) {
        delete json.maximum;
        json.format = 'int64';
      }
    },
  });
  delete schema.$schema;
  return { schema, components: $defs };
};
