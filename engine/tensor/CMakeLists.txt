regraft_layer(tensor regraft_base ${XXHASH_LIBRARY})
