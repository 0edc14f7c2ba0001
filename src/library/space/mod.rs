//! Songs by their sound: neighbours, clusters, the map and the user's taste.
