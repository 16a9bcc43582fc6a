#include "catalog/definitions.h"

const char *pmk_attribute(pmk_attributes attributes, const char *key)
{
    PMK_EACH (attribute, attributes)
        if (attribute->key[0] == key[0] && strcmp(attribute->key, key) == 0)
            return attribute->value;
    return nullptr;
}
