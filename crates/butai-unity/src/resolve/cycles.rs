//! Finding the prefabs that contain one another.

/// The strongly connected groups of a graph, each after all the groups that it leads to.
///
/// This is Tarjan's algorithm with a stack of its own, since a chain of prefabs can have any length.
pub fn groups(edges: &[Vec<usize>]) -> Vec<Vec<usize>> {
    const GROUPED: usize = usize::MAX;
    // For each vertex met, the lowest position in `waiting` that it is known to reach.
    let mut lowest: Vec<Option<usize>> = vec![None; edges.len()];
    let (mut groups, mut waiting) = (Vec::new(), Vec::new());
    for start in 0..edges.len() {
        // A vertex, its position in `waiting`, and how many of its edges are done.
        let mut path = Vec::from_iter(lowest[start].is_none().then_some((start, 0, 0)));
        while let Some((vertex, position, done)) = path.pop() {
            if lowest[vertex].is_none() {
                lowest[vertex] = Some(position);
                waiting.push(vertex);
            }
            match edges[vertex].get(done) {
                Some(&next) if lowest[next].is_none() => {
                    path.extend([(vertex, position, done), (next, waiting.len(), 0)]);
                }
                Some(&next) => {
                    lowest[vertex] = lowest[vertex].min(lowest[next]);
                    path.push((vertex, position, done + 1));
                }
                None if lowest[vertex] == Some(position) => {
                    waiting[position..].iter().for_each(|&member| lowest[member] = Some(GROUPED));
                    groups.push(waiting.split_off(position));
                }
                None => {}
            }
        }
    }
    groups
}
