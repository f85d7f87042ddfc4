//! Loads the files of an entity's maps. An entity whose maps are unchanged keeps its `Arc`.

use crate::assets::{self, Read};
use crate::error::{EntityError, SceneError};
use crate::{Entity, Map, MapFile, MapSource};
use halyard_core::diagnostic::shortened;
use std::sync::Arc;

/// Its meshes must be loaded.
pub fn load_maps(entity: Arc<Entity>, read: Read) -> Result<Arc<Entity>, Box<EntityError>> {
    let mut loaded = entity.clone();
    for (field, map) in entity.maps() {
        let file = load(&entity, map, read).map_err(|error| {
            let path = field.steps().into_iter().chain(["map".into()]).collect();
            Box::new(EntityError { entity: entity.name.clone(), path, problem: error.of_entity(&entity.name).into() })
        })?;
        if file.as_ref().map(Arc::as_ptr) != map.loaded.as_ref().map(Arc::as_ptr)
            && let Some(map) = field.map_mut(Arc::make_mut(&mut loaded))
        {
            map.loaded = file;
        }
    }
    Ok(loaded)
}

fn load(entity: &Entity, map: &Map, read: Read) -> Result<Option<Arc<MapFile>>, SceneError> {
    match &map.map {
        MapSource::VertexColor(_) => {
            match entity.mesh_of("cloth").filter(|it| it.mesh().attributes.colors.is_empty()) {
                Some(source) => Err(SceneError::new(
                    format!("the mesh \"{}\" has no vertex colours for a map, or only white", shortened(&source.path)),
                    "export it with its colour attribute, or use an `Image` or a `Painted` map",
                )),
                None => Ok(None),
            }
        }
        MapSource::Painted(_) if map.paint.is_some() => Ok(None),
        MapSource::Image(path) | MapSource::Painted(path) => {
            let is_painted = matches!(map.map, MapSource::Painted(_));
            assets::map_file(path, is_painted, read).map(Some).map_err(|problem| {
                let cause = format!("the map \"{}\" cannot be used: {}", shortened(path), problem.cause);
                SceneError::new(cause, problem.remedy)
            })
        }
    }
}
